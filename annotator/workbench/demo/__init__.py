"""The demo's script, and the simulated colleagues who work beside a real person."""
