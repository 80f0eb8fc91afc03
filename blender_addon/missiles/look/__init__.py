"""Projectiles, trails and impacts."""
