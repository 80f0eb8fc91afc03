"""Rooms, openings, flights and cover, and the closed meshes that they make together."""
