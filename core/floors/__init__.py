"""Floor areas under a disc, and a ball that rolls on them."""
