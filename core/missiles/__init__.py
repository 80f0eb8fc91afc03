"""Spiral paths and the volleys that fly them."""
