"""Who is told what through which channel, and what an answer from there may decide."""
