"""The DiaASQ baseline (Li et al. 2023): three views of the dialogue, rotary distances and the grids."""
