"""Answers for people to read. Users' text only ever goes into `Text`, which has no markup."""
