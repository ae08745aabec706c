"""Grants: a person's consent, given in advance, to some calls of a tool."""
