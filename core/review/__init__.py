"""A level's results for other people: the review page, and the command line's reports."""
