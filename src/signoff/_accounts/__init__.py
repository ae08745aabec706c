"""People and what they sign in with: accounts, groups, absences, sessions and tokens."""
