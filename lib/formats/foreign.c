#include "formats/foreign.h"

#include "support/array.h"

// No graph in any format starts with one of these.
typedef struct Magic {
    Str bytes;
    const char *what;
    size_t offset;
} Magic;

#define MAGIC(text)                                                                                \
    { text, sizeof(text) - 1 }
#define HTML "an HTML page, such as a failed download leaves"
#define UTF_16 "text in UTF-16; save it as UTF-8"

// clang-format off
static const Magic magics[] = {
    {MAGIC("version https://git-lfs"), "a Git LFS pointer; fetch its content with `git lfs pull`"},
    {MAGIC("\x1F\x8B"),         "compressed with gzip; unpack it first"},
    {MAGIC("\x28\xB5\x2F\xFD"), "compressed with Zstandard; unpack it first"},
    {MAGIC("\xFD" "7zXZ"),      "compressed with xz; unpack it first"},
    {MAGIC("PK\x03\x04"),       "a zip archive, such as a PyTorch checkpoint; unpack it, or export the model to ONNX"},
    {MAGIC("<!DOCTYPE"),        HTML},
    {MAGIC("<!doctype"),        HTML},
    {MAGIC("<html"),            HTML},
    {MAGIC("<HTML"),            HTML},
    {MAGIC("<?xml"),            "an XML document"},
    {MAGIC("\xFF\xFE"),         UTF_16},
    {MAGIC("\xFE\xFF"),         UTF_16},
    {MAGIC("\x89HDF"),          "an HDF5 file, such as a Keras model; export the model to ONNX"},
    {MAGIC("GGUF"),             "a GGUF file, which holds weights and no graph"},
    {MAGIC("\0\0\0\0{\""),      "a safetensors file, which holds weights and no graph", 4},
    {MAGIC("\0\0ORTM"),         "an ONNX Runtime `.ort` model; use the `.onnx` file that it was made from", 2},
    {MAGIC("\0\0TFL3"),         "a TensorFlow Lite model; convert it to ONNX", 2},
};
// clang-format on

static bool has_magic(Str bytes, const Magic *magic) {
    size_t end = magic->offset + magic->bytes.size;
    return bytes.size >= end && bytes.data[magic->offset] == magic->bytes.data[0] &&
           str_equal(str_slice(bytes, magic->offset, end), magic->bytes);
}

void refuse_foreign_file(Budget *budget, Str bytes) {
    // Pages often start with a byte order mark or blank lines.
    Str text = str_slice(bytes, str_starts_with(bytes, "\xEF\xBB\xBF") ? 3 : 0, bytes.size);
    text = str_trim(str_slice(text, 0, text.size < 256 ? text.size : 256));
    for (const Magic *magic = magics; magic < magics + COUNT_OF(magics); magic++)
        if (has_magic(magic->bytes.data[0] == '<' ? text : bytes, magic))
            give_up(budget, SHAPED_UNREADABLE, "this is %s", magic->what);
}
