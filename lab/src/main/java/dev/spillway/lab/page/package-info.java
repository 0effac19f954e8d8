/** A modelled fleet for the page's tests and pictures. */
@NullMarked
package dev.spillway.lab.page;

import org.jspecify.annotations.NullMarked;
