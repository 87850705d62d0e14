#define_import_path trueground

// A material binds the words at 200. Any other shader says where, with #define or with its pipeline's shader_defs.
#ifdef TRUEGROUND_BINDING
@group(#{TRUEGROUND_GROUP}) @binding(#{TRUEGROUND_BINDING}) var<storage, read> tg_bound_words: array<u32>;
#else
@group(#{MATERIAL_BIND_GROUP}) @binding(200) var<storage, read> tg_bound_words: array<u32>;
#endif

fn trueground_word(index: u32) -> u32 {
    return tg_bound_words[index];
}

