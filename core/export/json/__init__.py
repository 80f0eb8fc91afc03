"""The JSON export."""
