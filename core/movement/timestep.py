"""The fixed step by which bodies move and actors decide, whatever the frame rate."""

STEPS_PER_SECOND = 60
STEP = 1 / STEPS_PER_SECOND
