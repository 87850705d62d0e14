// The limit surface behind a triangle of a world, if it has one.

fn tg_limit_behind(found: TgFound) -> TgBehind {
    let record = found.place;
    if tg_is_page(record) || tg_ground(tg_ground(record + TG_SOURCE_AT) + TG_TABLES_AT) == 0u {
        return TgBehind();
    }
    let rows = mat3x4(tg_row_of_stance(record, 0u), tg_row_of_stance(record, 1u), tg_row_of_stance(record, 2u));
    return TgBehind(tg_table_of(record, TG_TABLES_AT), found.triangle - tg_ground(record + TG_FIRST_AT), rows, tg_is_mirrored(record));
}
