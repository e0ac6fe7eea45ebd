"""Pure rules, without Django or I/O."""
