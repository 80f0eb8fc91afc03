"""Results that follow the scene as it is edited."""
