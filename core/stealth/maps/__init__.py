"""What each cell of the floor is like: seen or safe, and in or out of reach."""
