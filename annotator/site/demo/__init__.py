"""The demo project, and the simulated colleagues who work in it beside a real person."""
