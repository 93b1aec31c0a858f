"""Printable exercises in attention by hand: `exercise` draws the numbers, and `sheet` lays them out on A4."""
