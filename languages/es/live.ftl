cut-off = Sin conexión. Puede que lo que ve ya no esté al día. Se actualizará solo cuando vuelva la conexión.
