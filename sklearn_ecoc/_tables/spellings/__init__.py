"""Read one value that is written as text, alike for every kind of frame.

Nothing here depends on the locale, the machine's time zone or today's date.
"""
