"""Parameter spaces, their subsets, and measures on them."""
