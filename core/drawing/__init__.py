"""Sector outlines, floor fills, SVG plans and colour maps, as arrays and text.

`sector_view` draws a sector from `sector_profiles`: along `sector_slices`, each with its
`sector_ground` and its `sector_hiding` places.
"""
