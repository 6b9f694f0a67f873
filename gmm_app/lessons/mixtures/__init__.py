"""The parts of the first lesson. Each module has a `render` that draws its controls and show."""
