"""Readings over time to settled values. Pure logic, given its clock."""
