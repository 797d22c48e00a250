"""Which tests to make on an object, given its readings so far. The rule then decides from those that were made."""
