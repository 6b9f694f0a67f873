"""The figures of the lesson on responsibilities."""
