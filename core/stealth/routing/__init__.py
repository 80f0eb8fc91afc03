"""The way past the guards, and how much time it leaves to spare."""
