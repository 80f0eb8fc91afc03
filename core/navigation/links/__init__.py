"""Off-mesh links: the ways between cells that are no step apart."""
