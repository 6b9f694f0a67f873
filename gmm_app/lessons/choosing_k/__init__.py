"""The figures of the lesson on choosing K."""
