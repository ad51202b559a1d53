// The first screen, help on sizes, and profiles, through each interface.
#include "client.h"
#include "graphs.h"

#define UNET PROJECT_ROOT "/examples/unet.json"
#define ATTENTION PROJECT_ROOT "/examples/attention.json"

// A decoder's interface: tokens, a mask over `past + seq`, and a cache for each of 12 layers.
static void write_decoder(void) {
    const char *inputs = "";
    for (int layer = 0; layer < 12; layer++)
        inputs = text("%s,{'name':'past.%d.key','dtype':'f32','shape':['past',8]}"
                      ",{'name':'past.%d.value','dtype':'f32','shape':['past',4]}",
                      inputs, layer, layer);
    const char *ops =
        "{'op':'onnx.Concat','inputs':['past.0.key','x:0'],'outputs':['keys'],'attrs':{'axis':0}},"
        "{'op':'onnx.Concat','inputs':['keys','mask'],'outputs':['y'],'attrs':{'axis':1}}";
    char *graph = (char *)text("{'opsets':{'onnx':21},'inputs':["
                               "{'name':'x:0','dtype':'f32','shape':['seq',8]},"
                               "{'name':'mask','dtype':'f32','shape':['total',1]}%s],"
                               "'ops':[%s],'outputs':['y']}",
                               inputs, ops);
    for (char *quote = graph; (quote = strchr(quote, '\''));)
        *quote = '"';
    write_file("decoder.json", view_of(graph));
}

TEST(the_first_screen_has_the_interface_and_the_accepted_sizes) {
    const char *screen = run("shaped analyze " UNET).out;
    assert_has(screen, "inputs\n  image    f32[batch, 3, height, width]\n\noutputs\n  mask  ");
    assert_has(screen, "  height: a multiple of 32, or up to 3 less; at least 29\n");
    assert_has(screen, "warnings\n--all lists every value");
    assert_lacks(screen, "requires");
    assert_lacks(screen, "level1");
    assert_has(run("shaped analyze --all " UNET).out, "\nlevel1 ");
    assert_has(run("shaped analyze --select 'level?' " UNET).out, "\nlevel5 ");
    assert_has(run("shaped analyze --assume 'height % 64 == 0' " UNET).out,
               "height: a multiple of 64; at least 64");
}

TEST(bounds_of_narrow_types_are_folded) {
    const char *axes = "", *size = "stablehlo.get_dimension_size %x, dim";
    for (int axis = 0; axis < 3; axis++)
        axes = text(
            "%s%%n%d = %s = %d : (tensor<?x?x?xf32>) -> tensor<i32>\n"
            "%%s%d = stablehlo.reshape %%n%d : (tensor<i32>) -> tensor<1xi32>\n"
            "%%y%d = stablehlo.dynamic_iota %%s%d, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>\n",
            axes, axis, size, axis, axis, axis, axis, axis);
    write_file("iotas.mlir",
               view_of(text("func.func @main(%%x: tensor<?x?x?xf32>) {\n%sreturn\n}", axes)));
    assert_has(run("shaped analyze iotas.mlir").out,
               "assumes\n  sizes fit their types: x_0 <= 2147483647, and 2 more such bounds\n\n");
    assert_has(run("shaped analyze --all iotas.mlir").out, "x_2 <= 2147483647");
}

TEST(layers_of_a_cache_are_folded) {
    write_decoder();
    const char *screen = run("shaped analyze decoder.json").out;
    assert_has(screen, "  past.0.value   f32[past, 4]\n"
                       "  ... 22 more like those 2, up to past.11.value\n");
    assert_has(screen, "  past: any (and see `requires`)\n\nrequires\n  past + seq == total");
}

TEST(a_kernel_shows_its_own_analysis_or_says_how) {
    assert_has(run("shaped analyze " PROJECT_ROOT "/examples/stencil_diffusion.mlir").out, "halo");
    assert_has(run("shaped analyze " PROJECT_ROOT "/examples/wave_softmax.json").out,
               "thread shape");
    assert_has(run("shaped analyze " PROJECT_ROOT "/examples/triton_softmax.ttgir").out,
               "--with layouts");
}

TEST(an_error_at_given_sizes_names_the_nearest_that_work) {
    const char *help = "  help: height 720 does not fit; 704 and 733 do\n";
    assert_has(run("shaped analyze --bind height=720 " UNET).out, help);
    assert_has(run("shaped check --input image=1,3,720,20 " UNET).out,
               text("%s  help: width 20 does not fit; 29 does\n", help));
    assert_has(run("shaped analyze --input image=1,4,64,64 " UNET).out,
               "help: on axis 1 of `image`, 4 does not fit; 3 does\n");
    assert_has(run("shaped analyze --input 'image=1,3,2*h,64' --bind h=360 " UNET).out,
               "help: h 360 does not fit; 352 and 367 do\n");
    assert_has(run("shaped analyze --bind seq=600 " ATTENTION).out,
               "help: seq 600 does not fit; 512 does\n");
    assert_lacks(run("shaped analyze --input image=3,720,720 " UNET).out, "does not fit;");
    write_decoder();
    assert_has(run("shaped analyze decoder.json --bind seq=2,past=5,total=9").out,
               "help: total 9 does not fit the other sizes; 7 does\n");
}

TEST(a_profile_has_three_forms) {
    Run trtexec = run("shaped sizes --range height=200..512..1080,width=64 --format trtexec " UNET);
    assert_string_equal(trtexec.out, "--minShapes=image:1x3x221x64 --optShapes=image:1x3x512x64 "
                                     "--maxShapes=image:1x3x1056x64\n");
    assert_has(trtexec.err, "the maximum of height is 1056, not 1080");
    assert_has(run("shaped sizes --range batch=1..9 " UNET).out,
               "image  1x3x29x29  5x3x29x29  9x3x29x29\n");
    assert_has(
        run("shaped sizes --range batch=1..9 --json " UNET).out,
        "{\"name\":\"image\",\"min\":[1,3,29,29],\"usual\":[5,3,29,29],\"max\":[9,3,29,29]}");
    write_decoder();
    assert_has(run("shaped sizes decoder.json --range seq=1..9 --bind past=3 --format trtexec").out,
               "--maxShapes='x:0':9x8,mask:12x1,past.0.key:3x8,");
}

TEST(a_profile_that_cannot_be_given_says_why) {
    write_decoder();
    assert_refused("shaped sizes --range height=1..20 " UNET, "a multiple of 32");
    assert_refused("shaped sizes --range heigth=1..99 " UNET, "did you mean `height`?");
    assert_refused("shaped sizes --range height=9..1 " UNET, "MIN..MAX");
    assert_refused("shaped sizes --range height=1.. " UNET, "MIN..MAX");
    assert_refused("shaped sizes --rnage height=1..2 " UNET, "did you mean `--range`?");
    assert_refused("shaped size " UNET, "did you mean `sizes`?");
    assert_refused("shaped sizes decoder.json --range seq=8..9,total=1..7", "all requirements");
    assert_refused("sed 's/x:0/x y/g' decoder.json | shaped sizes - --format trtexec", "`x y`");
    Run broken = run("shaped sizes --bind height=720 --format trtexec " UNET);
    assert_int_equal(broken.status, 1);
    assert_string_equal(broken.out, "");
    assert_has(broken.err, "704 and 733 do");
}

TEST(the_daemon_gives_the_same) {
    start_server("");
    const char *graph = run("cat " UNET).out;
    const char *profile = run("shaped sizes --range batch=1..9 --json " UNET).out;
    assert_string_equal(ask("/v1/sizes?range=batch=1..9", .body = view_of(graph)).body, profile);
    assert_string_equal(ask("/v1/analyze?format=overview", .body = view_of(graph)).body,
                        run("shaped analyze " UNET).out);
    const char *call = text("{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"sizes\","
                            "\"params\":{\"range\":[\"batch=1..9\"],\"graph\":%s}}",
                            graph);
    assert_has(ask("/rpc", .body = view_of(call)).body, "\"max\":[9,3,29,29]");
    ask("/v1/documents/a?bind=batch=2,height=64", .verb = "PUT", .body = view_of(graph));
    assert_has(ask("/v1/documents/a?bind=width=32,batch=5").body, "\"shape\":[5,21,16,8]");
}

TEST(the_library_tells_the_nearest_sizes) {
    Shaped *library = shaped_new(NULL);
    ShapedSource source = {view_of(run("cat " UNET).out), SHAPED_FORMAT_JSON};
    ShapedAccepts accepts;
    assert_int_equal(shaped_analyze(library, &source, NULL), SHAPED_OK);
    assert_int_equal(shaped_accepts(library, "height", 720, &accepts), SHAPED_OK);
    assert_true(accepts.is_proved && accepts.below == 704 && accepts.above == 733);
    assert_int_equal(shaped_accepts(library, "width", -5, &accepts), SHAPED_OK);
    assert_true(accepts.below == -1 && accepts.above == 29);
    assert_int_equal(shaped_accepts(library, "depth", 1, &accepts), SHAPED_NOT_FOUND);
    shaped_free(library);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(the_first_screen_has_the_interface_and_the_accepted_sizes),
        PROGRAM_TEST(bounds_of_narrow_types_are_folded),
        PROGRAM_TEST(layers_of_a_cache_are_folded),
        PROGRAM_TEST(a_kernel_shows_its_own_analysis_or_says_how),
        PROGRAM_TEST(an_error_at_given_sizes_names_the_nearest_that_work),
        PROGRAM_TEST(a_profile_has_three_forms),
        PROGRAM_TEST(a_profile_that_cannot_be_given_says_why),
        PROGRAM_TEST(the_daemon_gives_the_same),
        PROGRAM_TEST(the_library_tells_the_nearest_sizes),
    };
    return run_program_tests(tests);
}
