/** The incident report: one HTML file with inline SVG, no scripts and nothing to fetch. */
@NullMarked
package dev.spillway.cli.report;

import org.jspecify.annotations.NullMarked;
