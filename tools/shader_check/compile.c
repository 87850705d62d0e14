// Compiles HLSL with the flags that wgpu 31 gives, and prints the processor seconds that this took.
//
//     compile.exe fxc|dxc FILE ENTRY

#define COBJMACROS
#include <d3dcompiler.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

// MinGW has no dxcapi.h, so this is the little of it that is needed.
typedef struct {
    const void *text;
    SIZE_T size;
    UINT code_page;
} DxcBuffer;

typedef struct DxcCompiler {
    const struct {
        void *unknown[3];
        HRESULT (*compile)(struct DxcCompiler *, const DxcBuffer *, LPCWSTR *, UINT32, void *, REFIID, void **);
    } *methods;
} DxcCompiler;

typedef struct DxcResult {
    const struct {
        void *unknown[3];
        HRESULT (*status)(struct DxcResult *, HRESULT *);
        void *code;
        HRESULT (*messages)(struct DxcResult *, ID3DBlob **);
    } *methods;
} DxcResult;

typedef HRESULT (*DxcCreate)(REFCLSID, REFIID, void **);

static const GUID COMPILER_CLASS = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID COMPILER_3 = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID RESULT = {0x58346cda, 0xdde7, 0x4497, {0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59}};

static void require(BOOL holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "%s\n", what);
        exit(2);
    }
}

static void *function(const char *library, const char *name) {
    void *found = GetProcAddress(LoadLibraryA(library), name);
    require(found != NULL, "the compiler's library is missing");
    return found;
}

static HRESULT with_fxc(DxcBuffer source, const char *entry, ID3DBlob **messages) {
    pD3DCompile compile = function("d3dcompiler_47.dll", "D3DCompile");
    ID3DBlob *code = NULL;
    return compile(source.text, source.size, NULL, NULL, NULL, entry, "cs_5_1", D3DCOMPILE_ENABLE_STRICTNESS, 0, &code, messages);
}

static HRESULT with_dxc(DxcBuffer source, const char *entry, ID3DBlob **messages) {
    DxcCreate create = function("dxcompiler.dll", "DxcCreateInstance");
    DxcCompiler *compiler = NULL;
    require(SUCCEEDED(create(&COMPILER_CLASS, &COMPILER_3, (void **)&compiler)), "DXC would not start");

    WCHAR name[MAX_PATH];
    require(MultiByteToWideChar(CP_UTF8, 0, entry, -1, name, MAX_PATH), "the entry point's name is too long");
    LPCWSTR flags[] = {L"-E", name, L"-T", L"cs_6_0", L"-HV", L"2018", L"-no-warnings", L"-Ges"};
    DxcResult *result = NULL;
    HRESULT status = compiler->methods->compile(compiler, &source, flags, ARRAYSIZE(flags), NULL, &RESULT, (void **)&result);
    require(SUCCEEDED(status), "DXC would not run");
    result->methods->status(result, &status);
    result->methods->messages(result, messages);
    return status;
}

int main(int count, char **arguments) {
    require(count == 4, "usage: compile.exe fxc|dxc FILE ENTRY");
    static char text[1 << 23];
    FILE *file = fopen(arguments[2], "rb");
    require(file != NULL, "the file cannot be read");
    DxcBuffer source = {text, fread(text, 1, sizeof text, file), CP_UTF8};
    fclose(file);

    ID3DBlob *messages = NULL;
    if (FAILED((strcmp(arguments[1], "fxc") == 0 ? with_fxc : with_dxc)(source, arguments[3], &messages))) {
        require(messages != NULL, "it failed without a message");
        fwrite(ID3D10Blob_GetBufferPointer(messages), 1, ID3D10Blob_GetBufferSize(messages), stderr);
        return 1;
    }
    FILETIME created, ended, in_kernel, own;
    GetProcessTimes(GetCurrentProcess(), &created, &ended, &in_kernel, &own);
    printf("%f\n", (own.dwHighDateTime * 4294967296.0 + own.dwLowDateTime) / 1e7);
    return 0;
}
