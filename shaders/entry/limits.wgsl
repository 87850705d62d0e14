// Heights and contacts on ground that has limit surfaces. It follows queries.wgsl.

@compute @workgroup_size(128)
fn limits(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let index = claim(id, groups);
    if begins(index) {
        let words = options().answer_words;
        store_contact(index, tg_land_on_limit(ceiling(index), TG_IS_NESTED && options().is_smooth != 0u, words > 1u), words);
    }
}
