"""The fixed-step simulation of an encounter."""
