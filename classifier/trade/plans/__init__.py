"""Choosing plans: their price, their stages, and the sensors that suit them."""
