"""Measuring on Cortex-M4 boards, physical and emulated: one image and one driver for both."""
