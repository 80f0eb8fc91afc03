"""Rigs that walk: Simulate blends their idle, walk and run in the NLA."""
