// A profile's sizes as shapes of the graph's inputs.
#pragma once

#include "analyses/profile.h"

// `profile` is NULL for a graph that has errors.
void write_profile_text(Buffer *out, const Analysis *analysis, const Profile *profile, bool colour);
void write_profile_json(Buffer *out, const Analysis *analysis, const Profile *profile);
// The options of TensorRT's `trtexec`. Gives up with SHAPED_USAGE on an input that they cannot
// hold.
void write_profile_trtexec(Buffer *out, const Analysis *analysis, const Profile *profile);
