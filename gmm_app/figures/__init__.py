"""The parts of a show: panels, tables, formulas and sentences, built from the engine's steps."""
