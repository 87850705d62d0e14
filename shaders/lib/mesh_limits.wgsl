// The limit surface behind a triangle of a mesh.

fn tg_limit_behind(found: TgFound) -> TgBehind {
    return TgBehind(tg_ground(TG_TABLES_AT), found.triangle, mat3x4<f32>(), false);
}
