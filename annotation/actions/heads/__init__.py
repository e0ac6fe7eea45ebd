"""Small linear models on SigLIP 2's embeddings, which suggest attributes and rank the pool."""
