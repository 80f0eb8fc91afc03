"""What a missile looks like, and what it leaves behind."""
