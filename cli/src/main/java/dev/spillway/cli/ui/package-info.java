/** The fleet's page: served live or from a bundle, and saved as one file. */
@NullMarked
package dev.spillway.cli.ui;

import org.jspecify.annotations.NullMarked;
