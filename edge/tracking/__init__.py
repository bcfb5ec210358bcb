"""Matches over time: which part is which, and one event for each. Pure logic, given its clock."""
