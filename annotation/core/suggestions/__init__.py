"""Which of the models' suggestions are shown, and what people do with them."""
