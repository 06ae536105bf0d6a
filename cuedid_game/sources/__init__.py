"""Where skeletons come from: sensors, the pointer, simulated players and recordings."""
