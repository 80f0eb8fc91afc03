"""Searches of a course over time, and the walks that they give."""
