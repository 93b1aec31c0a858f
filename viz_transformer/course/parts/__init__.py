"""One module for each part of a lesson. Their wording is in `locales/course.*.toml`, under the same names."""
