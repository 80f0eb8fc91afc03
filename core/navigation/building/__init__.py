"""From the level's triangles to the cells that a body can stand on."""
