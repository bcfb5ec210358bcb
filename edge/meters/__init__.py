"""Mechanical meters: pointer dials, rolling wheels, and the one total that fits them all."""
