"""Floor plans as SVG, and the colours and fills that they share with the viewport."""
