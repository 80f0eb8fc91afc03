"""The only door to the GPU: draws the lines, fills, labels and handles that it is handed."""
