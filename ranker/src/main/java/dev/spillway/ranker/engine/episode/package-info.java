/** Stage 5: decides whether it is time to report a shortage, and writes the decision. */
@NullMarked
package dev.spillway.ranker.engine.episode;

import org.jspecify.annotations.NullMarked;
