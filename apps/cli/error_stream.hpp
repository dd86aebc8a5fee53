#pragma once

#include <string_view>

// Standard error, written so that a reader who stalls holds up no work.

namespace vidette::cli {

/// What cannot be written at present waits, up to a mebibyte. The rest is counted.
void writeToLog(std::string_view text);
bool isLogStalled();
/// Waits until all is written. After a signal to stop it gives up soon, and returns false.
bool flushLog();
/// Makes what libraries write there, such as GStreamer's log, be dropped where it would wait.
void unblockLibraries();

}  // namespace vidette::cli
